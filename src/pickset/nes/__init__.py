"""A batched NES that translates a cartridge to native code. Knows the console, not learning."""
