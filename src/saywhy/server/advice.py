"""Rewording the library's errors for HTTP callers, who have fields and no command-line options."""

import re

# Reviews come with named fields, on the model's scale, so the remedy is always in a field.
REMEDIES = {
    r"--dates|--column time=": "write the field time as 2026-05-31 or 2026-05-31T18:00:00Z, or leave it out",
    r"--scale": "give the field rating on the model's scale, which GET /summary has",
    r"--column": "name the fields item, user, rating, text, title, time, context and review",
}
# Advice follows a semicolon and ends its sentence. Callers' values, which stand in quotes, are no part of it.
ADVICE = re.compile(r"; [^;'\"]*--(?:dates|scale|column)\b[^;'\"]*?(?=\. |$)")


def without_flags(message: str) -> str:
    """Replace advice that names an option of `fit` with advice that names a field of the request."""

    def remedy(advice: re.Match[str]) -> str:
        return "; " + next(text for flags, text in REMEDIES.items() if re.search(flags, advice[0]))

    return ADVICE.sub(remedy, message)
