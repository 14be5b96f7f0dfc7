title: Which emoji?
description: Rank the three faces that a tweet most likely came with, out of 15.
answers_per_item: 6
truth_is_gold: true
guidelines: |
  Each tweet was written with **one** of these 15 faces, which has been removed.

  1. Read the tweet as its author meant it, irony included.
  2. Pick the face that you think they used, then your second and third guess.

  Go by what the *author* would choose, not by how the tweet makes you feel. Your first impression is usually
  the best one. Skip a tweet only if you cannot read it.
questions:
  - name: emoji
    type: ranking
    top: 3
    prompt: Which face did the author use?
    help: Pick your best guess, then a second and a third.
    options:
      - {key: face_with_tears_of_joy, emoji: 😂, label: Tears of joy}
      - {key: smiling_face_with_heart_eyes, emoji: 😍, label: Heart eyes}
      - {key: winking_face, emoji: 😉, label: Wink}
      - {key: smiling_face_with_smiling_eyes, emoji: 😊, label: Smile}
      - {key: beaming_face_with_smiling_eyes, emoji: 😁, label: Beaming}
      - {key: grinning_face, emoji: 😀, label: Grin}
      - {key: face_blowing_a_kiss, emoji: 😘, label: Kiss}
      - {key: smiling_face_with_sunglasses, emoji: 😎, label: Sunglasses}
      - {key: rolling_on_the_floor_laughing, emoji: 🤣, label: Rolling}
      - {key: thinking_face, emoji: 🤔, label: Thinking}
      - {key: winking_face_with_tongue, emoji: 😜, label: Tongue out}
      - {key: face_screaming_in_fear, emoji: 😱, label: Scream}
      - {key: face_savoring_food, emoji: 😋, label: Yum}
      - {key: grinning_face_with_sweat, emoji: 😅, label: Sweat}
      - {key: loudly_crying_face, emoji: 😭, label: Crying}
