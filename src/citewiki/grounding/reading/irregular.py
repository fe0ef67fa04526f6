"""English verbs whose past forms no stemmer leads back to the verb."""

_VERBS = """
arise arose arisen, bear bore borne, become became, begin began begun, bind bound, break broke broken,
bring brought, build built, buy bought, catch caught, choose chose chosen, come came, deal dealt,
draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
find found, flee fled, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
give gave given, go went gone, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
know knew known, lead led, leave left, lend lent, lose lost, make made, mean meant, meet met, pay paid,
rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, rise rose risen, run ran, say said,
see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung, sink sank sunk,
sit sat, speak spoke spoken, spend spent, spin spun, stand stood, steal stole stolen, strike struck,
take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood,
wear wore worn, win won, withdraw withdrew withdrawn, write wrote written
"""


def _read_base_forms() -> dict[str, str]:
    base_forms = {}
    for entry in _VERBS.split(","):
        verb, *past_forms = entry.split()
        for past_form in past_forms:
            base_forms[past_form] = verb
    return base_forms


BASE_FORMS = _read_base_forms()
