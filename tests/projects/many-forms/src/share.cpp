int NAME() { return SHARE; }
