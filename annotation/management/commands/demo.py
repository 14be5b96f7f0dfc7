from annotation.demo.build import prepare_demo
from annotation.management.commands import serve


class Command(serve.Command):
    help = "Serve three sample studies, from a data folder of their own."

    def welcome(self) -> list[str]:
        organizer, annotators = prepare_demo(note=self.note)
        return [
            "",
            "Start here, as the organizer. You can read the dashboards and annotate:",
            f"  {organizer}",
            "",
            "To see what an invited annotator sees, open one of these in a private window:",
            *(f"  {slug:<16}{link}" for slug, link in annotators.items()),
        ]
