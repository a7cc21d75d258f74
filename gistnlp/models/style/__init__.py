"""Style transfer, and the language model that judges its fluency."""
