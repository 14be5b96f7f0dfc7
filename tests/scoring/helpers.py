from annotation.competition.scoring.tasks import TASKS, Key, score


def key_of(target, gold):
    return Key(({"id": str(number), target.name: value} for number, value in enumerate(gold)), [target])


def run_of(target, values):
    return {str(number): {target.name: value} for number, value in enumerate(values)}


def scores_of(target, gold, values, task="general"):
    return score(TASKS[task], key_of(target, gold), run_of(target, values))


def spans(*ranges):
    return [{"start": start, "end": end} for start, end in ranges]
