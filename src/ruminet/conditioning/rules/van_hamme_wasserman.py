"""A cue that is expected but absent learns too, with a negative salience.

ΔV_i = α_i β (λ − ΣV) u_i

The input u_i is 1 for a cue that is present, −`absence` for one that is expected, and otherwise 0.
A cue is expected if it has ever come together with one that is present now.
"""

from ruminet.conditioning.rule import ALPHA, BETA_OFF, BETA_ON, Array, Parameter, Rule, summed


def learn(memory: Array, x: Array, us: float, alpha: Array, p: Array) -> None:
    beta_on, beta_off, absence = p
    V, together = memory[0], memory[1:]
    beta = beta_on if us else beta_off
    error = us - summed(memory, x, p)
    for i in range(len(x)):
        expected = 0.0
        for j in range(len(x)):
            together[i, j] = max(together[i, j], x[i] * x[j])
            expected = max(expected, together[i, j] * x[j])
        u = x[i] - absence * expected * (1 - x[i])
        V[i] += alpha[i] * beta * error * u


RULE = Rule(
    name="van_hamme_wasserman",
    title="Van Hamme-Wasserman",
    year=1994,
    parameters={
        "alpha": ALPHA,
        "beta_on": BETA_ON,
        "beta_off": BETA_OFF,
        "absence": Parameter(
            0.5, (0, 1), (0.1, 0.9), "salience of a missing cue, as a share of its usual salience"
        ),
    },
    shape=lambda cues: (1 + cues, cues),
    learn=learn,
)
