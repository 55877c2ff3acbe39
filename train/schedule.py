"""How much of a run's budget is spent, and the learning rate that follows from it."""

from train.recipe import Schedule


def budget_spent(schedule: Schedule, step: int, seconds: float) -> float:
    """From 0 to 1: of the steps or of the minutes, whichever run out first."""
    of_steps = step / schedule.steps if schedule.steps else 0
    of_minutes = seconds / 60 / schedule.minutes if schedule.minutes else 0
    return min(max(of_steps, min(of_minutes, step / schedule.min_steps)), 1)


def learning_rate_at(schedule: Schedule, step: int, spent: float) -> float:
    """Warm up, hold, fall in a line. Until the fall begins, a run's budget can still be changed."""
    warming = (step + 1) / (schedule.warm_up + 1)
    falling = (1 - spent) / schedule.decay if schedule.decay else 1
    falling = schedule.floor + (1 - schedule.floor) * falling
    return schedule.learning_rate * min(warming, 1, falling) * schedule.factor ** (step // schedule.factor_every)
