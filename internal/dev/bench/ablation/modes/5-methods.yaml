title: + kept methods
