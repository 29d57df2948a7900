"""The words of requests: those that carry no wish, and those that reviewers put otherwise. Model-labelled."""

from saywhy.text.stems import stem
from saywhy.text.stopwords import STOP_WORDS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = _set(
    "no not n't dont doesnt isnt wont without never non avoid nothing hate dislike except less nor"
)
# These end a negation's reach: "no smoking and a pool".
TURNS = _set("and but with in for plus yet though near close also")
PRAISE = _set(
    """good great nice excellent best amazing awesome fantastic wonderful lovely superb perfect decent
    outstanding brilliant terrific fine top better"""
)
FILLER = STOP_WORDS | _set(
    """want wants wanted need needs needed looking find show give recommend suggest suggestion like love
    prefer please ideally preferably hoping hope searching seeking make makes take takes bring let kind sort
    type bit plenty full offers offering serves serving feel feels travelling traveling suitable ideal
    place places spot stay staying trip visit getaway product products item items option options somewhere"""
)
# "A hotel with a restaurant": the one that reviews use most is what the items are, and the others are wishes.
KINDS = _set("hotel restaurant game album book beer wine film movie app")
USES = _set("play use listen eat drink read watch")  # "To play with my kids"
# As contexts these are clear in a request, but reviews mostly mean something else: "the lights work".
CONTEXT_ONLY = _set("couple alone work single date group partner")
FAR = "far"  # Read as "not near"
NEARNESS = _set("near close nearby next walking steps far")
UNJOINED = _set("distance")  # Of "walking distance", which NEARNESS has said already

# A line is words of one meaning, then those of the opposite. A word in brackets counts in reviews, but in a
# request it stands for itself alone.
_MEANINGS = """
    quiet peaceful tranquil (quieter) (soundproof) / noisy loud noise (earplugs)
    cheap inexpensive affordable budget economical (bargain) / expensive pricey pricy overpriced costly
    clean spotless immaculate (tidy) / dirty filthy (stained) (dusty) (grimy) (moldy)
    big large huge spacious roomy (generous) (enormous) (massive) / small tiny cramped (skimpy)
    near close nearby next walking steps (across) (opposite) (block) (minutes) / far (taxi) (shuttle)
    friendly (welcoming) (courteous) / rude unfriendly (surly)
    helpful (attentive) (accommodating) / unhelpful (inattentive)
    comfortable comfy / uncomfortable (lumpy)
    fast quick speedy (prompt) / slow sluggish
    easy (simple) / difficult challenging (tricky) (hard)
    sturdy durable rugged (solid) / flimsy fragile (broke) (broken)
    reliable dependable / unreliable
    free complimentary / (charge) (fee) (pay) (expensive)
    modern contemporary (renovated) / outdated shabby (dated) (worn)
    safe (secure) / unsafe dangerous sketchy (dodgy)
    fresh / stale
    tasty delicious yummy flavorful / bland tasteless
    relaxing soothing calming (mellow) (chill) / stressful (frustrating)
    funny hilarious humor humour (witty) /
    scary frightening terrifying creepy (spooky) (horror) /
    sad melancholy melancholic (heartbreaking) / happy cheerful (upbeat)
    lightweight / (heavy) bulky
    luxury luxurious upscale (elegant) /
    romantic romance /
    cosy cozy (intimate) /
    crowded (packed) / uncrowded
    bugs buggy glitches glitchy (crashes) /
    kids children child (toddler) /
    dog dogs pet pets /
    wifi internet wi (wireless) /
    gym (fitness) (workout) /
    subway metro (underground) (tube) /
    elevator (lift) /
    centre center downtown /
    sea ocean /
    rooftop roof /
    beach beachfront /
    vegetarian (vegan) (veggie) /
    wait queue (line) /
    story storyline plot narrative /
    flavor flavour /
    color colour /
    hoppy hops /
    malty malt /
    smoky smokey (smoke) /
    sour tart /
    citrus citrusy (grapefruit) /
    coop cooperative (op) /"""


def _meanings() -> dict[str, tuple[list[str], list[str]]]:
    meanings: dict[str, tuple[list[str], list[str]]] = {}
    for line in _MEANINGS.strip().splitlines():
        sides = [side.split() for side in line.split("/")]
        stems = [stem([word.strip("()") for word in side]) for side in sides]
        for words, alike, opposite in zip(sides, stems, stems[::-1], strict=True):
            meanings |= {word: (alike, opposite) for word in words if word.isalpha()}
    return meanings


# By word, not by stem: "walking" is about nearness, and "walk" may not be.
MEANINGS = _meanings()
MEANINGS[FAR] = MEANINGS["near"]
