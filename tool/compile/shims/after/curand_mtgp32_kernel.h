// Clang includes this header of cuRAND in every file. This empty one is found
// only if the toolkit was installed without cuRAND.
