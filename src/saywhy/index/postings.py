"""The bits of a posting, which is a word's first use in a sentence.

From its high bits down it has the sentence's number, and the word's position and stance, as
mining/stances.py defines them.
"""

SENTENCE_SHIFT, POSITION_SHIFT = 14, 8
POSITION_MASK, STANCE_MASK = 63, 255
