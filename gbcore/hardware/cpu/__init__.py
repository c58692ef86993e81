"""The SM83 processor core of the LR35902."""
