"""Files as tables of cells: telling their format, reading them and writing them."""
