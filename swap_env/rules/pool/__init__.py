"""Who is on the floor: the books, what each person truly thinks of them, and what each agent is told."""
