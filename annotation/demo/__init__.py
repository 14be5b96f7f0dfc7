"""Sample studies, with texts written for the purpose and answers that are simulated."""
