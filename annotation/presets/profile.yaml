title: Who do they follow?
description: Guess a celebrity’s occupation, gender and year of birth from their followers’ posts.
answers_per_item: 3
feeds: [text, celebrity_text]
guidelines: |
  Each item is one celebrity, whom you do not see. Each feed holds the posts of one of their **followers**.

  1. Skim several feeds. You need not read every post.
  2. Look for what the followers have in common: topics, teams, slang, their own age.
  3. Answer about the **celebrity**, not about the followers.

  A *performer* acts, sings or presents. A *creator* writes, draws, makes videos or streams.

  Always give your best guess, and do not look anyone up. The year need not be exact.
questions:
  - name: occupation
    type: choice
    prompt: What is the celebrity known for?
    options:
      - {key: sports, label: Sports}
      - {key: performer, label: Performer}
      - {key: creator, label: Creator}
      - {key: politics, label: Politics}
  - name: gender
    type: choice
    prompt: What is their gender?
    options:
      - {key: female, label: Female, hotkey: f}
      - {key: male, label: Male, hotkey: m}
  - name: birthyear
    type: number
    whole: true
    min: 1900
    max: 2025
    prompt: In which year were they born?
