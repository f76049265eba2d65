"""The kinds of array that a symbol can be. A set of kinds is a bit mask."""

SCALAR, COLUMN, ROW, MATRIX = 1, 2, 4, 8
ARRAY, ANY = COLUMN | ROW | MATRIX, 15
