title: + exact reuse
base: 4-experience
remove: [learn]
