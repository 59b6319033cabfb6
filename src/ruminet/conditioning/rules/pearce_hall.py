"""Attend to what was lately followed by a surprise.

ΔV_i = a_i β (λ − ΣV)
Δa_i = θ (min(|λ − ΣV|, 1) − a_i)

Both hold for cues that are present, and attention a_i starts at α_i. This is Pearce, Kaye and
Hall's attention on the delta rule. Their own model also kept excitation apart from inhibition.
"""

from ruminet.conditioning.rule import ALPHA, BETA_OFF, BETA_ON, Array, Parameter, Rule, summed


def start(memory: Array, alpha: Array, p: Array) -> None:
    for i in range(len(alpha)):
        memory[1, i] = alpha[i]


def learn(memory: Array, x: Array, us: float, alpha: Array, p: Array) -> None:
    beta_on, beta_off, attention_rate = p
    V, attention = memory[0], memory[1]
    beta = beta_on if us else beta_off
    error = us - summed(memory, x, p)
    surprise = min(abs(error), 1.0)
    for i in range(len(x)):
        V[i] += attention[i] * beta * error * x[i]
        attention[i] += attention_rate * (surprise - attention[i]) * x[i]


RULE = Rule(
    name="pearce_hall",
    title="Pearce-Hall",
    year=1980,
    parameters={
        "alpha": ALPHA,
        "beta_on": BETA_ON,
        "beta_off": BETA_OFF,
        "attention_rate": Parameter(
            0.2, (0, 1), (0.05, 0.8), "how fast attention follows surprise"
        ),
    },
    shape=lambda cues: (2, cues),
    start=start,
    learn=learn,
)
