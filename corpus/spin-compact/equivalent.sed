s/tilesDone = tile;/tilesDone = tile + 1;/
