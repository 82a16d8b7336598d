"""Words that dictionaries have both with and without a capital, where one is far commoner."""

USUALLY_CAPITALISED = """
    afghan amazon august batman bible catholic catholics china christian christians congress
    democrat democrats dutch french god japan jersey march mars pentagon protestant republican
    republicans senate superman thanksgiving welsh yahoo
"""

USUALLY_SMALL = """
    brown butler chuck clay doe eastern lord mister northeast northwest pearl southeast southwest
    stern van walker
"""
