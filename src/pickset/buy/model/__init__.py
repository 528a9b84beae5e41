"""The Sequence Reasoner: one network family, whose parts a `presets.Shape` chooses.

Every tensor that passes through a network starts with a members axis M, so that an ensemble costs one set of calls.
"""
