title: + recalled experience
base: 5-methods
remove: [keep-method]
