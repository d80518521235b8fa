"""Other tools' exports. Each module recognises one kind and turns it into rows, and `adapters.py` tries them all."""
