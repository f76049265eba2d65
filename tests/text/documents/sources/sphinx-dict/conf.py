mathjax3_config = dict(tex=dict(macros=dict(sq=["(#1)^2", 1])))  # noqa: C408
