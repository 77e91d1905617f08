"""What stays one token, though spaCy's rules would cut it."""

import regex

_ADDRESS = r"(?: (?:https?://|www\.) [!-~]+ | (?<![!-~]) [!-~]+ @ [a-zA-Z0-9-]+ \. [!-~]+ )"
_WHOLE_TOKEN = r"""
    (?: (?= [\p{Extended_Pictographic}\p{Regional_Indicator}] | [0-9\#*] \uFE0F? \u20E3 )
        \X                                                  # an emoji, with its joiners and skin tones
      | (?<![\w\#]) \# (?= \w*? \p{L} ) \w+                 # "#SundayFunday", but not "#1"
      | (?<![\w-]) (?! \p{Han} )
        (?: \w [\w-]* (?: \[ [\w,.'+-]+ \] (?: -? \w+ )* )+ # "benzo[a]pyrene"
          | \[ [\d,]+ \] \p{Ll}+                            # "[2]rotaxane"
          | (?: \p{L} [\w-]*? \+{1,3} )+ (?![\w+]) (?: -\p{L}+ )?   # "CD4+", "C++", "Ca2+-binding"
          | [A-G] \# (?!\w)                                 # "C#"
        )
    )
"""
_OUTSIDE_ADDRESSES = regex.compile(rf"{_ADDRESS} (*SKIP)(*FAIL) | ({_WHOLE_TOKEN})", regex.VERBOSE)


def around_whole_tokens(piece: str) -> list[str]:
    """Cut a run of characters so that the parts at odd places are whole tokens. The others may be empty."""
    if piece.isascii() and "#" not in piece and "[" not in piece and "+" not in piece:
        return [piece]
    parts: list[str] = _OUTSIDE_ADDRESSES.split(piece)
    return parts
