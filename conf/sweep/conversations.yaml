# @package _global_
# Dialogues and threads. Add user=NAME for a simulated user, and judge=NAME for the tasks that need a judge.
name: conversations
every_model: true
suite: [dialogues, threads]
