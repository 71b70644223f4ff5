"""Final ARC IR to LLVM IR, and running that natively."""
