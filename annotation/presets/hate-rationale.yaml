title: Hateful or not
description: Decide whether a text is hateful and, if so, mark the words that show it.
answers_per_item: 3
guidelines: |
  Some of these texts are unpleasant. Skip any that you would rather not judge.

  **Hateful** means that the text attacks, demeans or calls for excluding people *because of a group they belong to*,
  such as their origin, religion, gender, sexuality or disability.

  These are **not hateful**:

  - rudeness or anger that has nothing to do with such a group
  - criticism of ideas, institutions or someone's conduct
  - quoting or reporting hate in order to object to it

  For a hateful text, mark the **shortest stretches of words** that would convince someone else. Mark several if
  the evidence is in several places.
participation:
  content_warning: |
    This study shows texts that may be hateful, abusive or sexually explicit, and some may attack a group that you
    belong to.
  break_minutes: 20
questions:
  - name: hateful
    type: choice
    prompt: Is this text hateful?
    options:
      - {key: "0", label: Not hateful, hotkey: "0"}
      - {key: "1", label: Hateful, hotkey: "1"}
  - name: rationale
    type: spans
    prompt: Mark the words that show it
    when: {hateful: "1"}
