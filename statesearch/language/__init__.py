"""The language of `rules:`: which Python it may use, its limits, and the `Problem` that it becomes.

`syntax` admits a fixed list of constructs, `names` resolves them, and `generate` writes each rule twice: with
every costly operation on a `Meter` for the Python engine, and with loop guards alone for the compiler.
"""
