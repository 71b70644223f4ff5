"""Pure functions of IR: aliases, structural checks, the ownership checker and the contract oracle."""
