"""Making Ori source smaller. It reads any text, and gives a structure to as much as it recognises."""
