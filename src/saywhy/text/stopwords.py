"""Words that say nothing about an item, whatever their part of speech. The list is model-labelled."""

_WORDS = """
    a about above actually after again ago ai all almost already also although always am an and another
    any anybody anyone anything anyway anywhere are aren around as at be because been before being below
    between both but by ca came can come comes coming could couldn did didn do does doesn doing don done
    down during each either else enough especially etc even ever every everybody everyone everything few
    for from get gets getting go goes going gone got gotten had hadn has hasn have haven having he her
    here hers herself him himself his how however i if im in indeed instead into is isn it its itself ive
    just least less let lot lots many may maybe me might mine more most much must my myself neither never
    no nobody none nor not nothing now of off often on once one ones only onto or other others otherwise
    our ours ourselves out over own per perhaps probably quite rather really said same say says several
    shall she should shouldn since so some somebody someone something sometimes somewhat still such than
    that thats the their theirs them themselves then there therefore these they thing things this those
    though through thus to too under until up upon us very via was wasn we went were weren what whatever
    when where whether which while who whom whose why will with within without wo would wouldn yet you
    your yours yourself"""
STOP_WORDS = frozenset(_WORDS.split())
# What items often are
KINDS = frozenset("hotel restaurant game album book beer wine film movie app".split())  # noqa: SIM905
# Those that can be part of what is asked for: "see-through", "swim-up bar", "adults only", "very hot"
PARTICLES = frozenset("through up down out off over only own all very really".split())  # noqa: SIM905
QUANTITIES = frozenset(("many", "lot", "lots", "plenty"))  # "Lots of weapons" asks for more than weapons.
