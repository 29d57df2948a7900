"""Slurs and obscenities, which are too rare in reviews for the tagger to have learned them all."""

import numpy as np

from saywhy.arrays import Array
from saywhy.text.forms import Forms

# Model-labelled. Words of other languages come here as their glosses.
_ANYWHERE = """f+u+c+k phuck shit bitch whore nigg(?:er|a[sz]?$|ah) faggot asshole arsehole dickhead cocksuck
douche?bag goddam+n? blowjob handjob jackass dumbass bullcrap wank(?:er|fest)"""
_WHOLE = """f[uc]+k+(?:ing?|ed|er)? fking effing? wtf stfu ffs af mf mofo cunt twat ass arse badass kickass
smartass dick cock prick pussy pussies tit titty titties boob boobie cum jizz dildo slut slutty skank
bastard bollock piss pissed pissing crap crappy turd damn damned dammit douche wank tosser scumbag fag faggy
dyke tranny trannies homo queer retard retarded tard spastic spaz mongoloid midget negro negroe coon darky
darkie chink gook jap paki spic wetback beaner kike yid raghead towelhead gyp gypped gypsy
gypsies pikey wop dago kraut redskin squaw coolie honky"""
_OBSCENE = f"{'|'.join(_ANYWHERE.split())}|^(?:{'|'.join(_WHOLE.split())})(?:s|es)?$"
_ORDINARY = "shii?take|shishito|snigger|spices|^japes"


def obscene(words: Forms) -> Array:
    """Whether each form is a slur or an obscenity."""
    forms = words.series
    return np.asarray(forms.str.contains(_OBSCENE) & ~forms.str.contains(_ORDINARY))
