"""A compound is one thing, with a strength of its own, and generalises by likeness.

S(x, c) = (cues in common / cues in x) (cues in common / cues in c)
prediction = Σ_c S(x, c) V_c, over the compounds c met so far
ΔV_x = β (λ − prediction)

The compounds need not be listed. The square of the cues in common counts the pairs of cues (i, j)
that x and c share. So the memory keeps, for each pair, the sum M_ij of V_c / (cues in c) over the
compounds that hold both. Then prediction = Σ_ij x_i x_j M_ij / (cues in x).
"""

from ruminet.conditioning.rule import BETA_OFF, BETA_ON, Array, Rule


def predict(memory: Array, x: Array, p: Array) -> float:
    M, total, present = memory[1:], 0.0, 0
    for i in range(len(x)):
        if x[i]:
            present += 1
            for j in range(len(x)):
                total += M[i, j] * x[j]
    return total / max(present, 1)


def learn(memory: Array, x: Array, us: float, alpha: Array, p: Array) -> None:
    beta_on, beta_off = p
    alone, M = memory[0], memory[1:]  # what each cue predicts alone, and the pairs
    beta = beta_on if us else beta_off
    change = beta * (us - predict(memory, x, p)) / max(x.sum(), 1)
    for i in range(len(x)):
        if x[i]:
            alone[i] += change
            for j in range(len(x)):
                M[i, j] += change * x[j]


# There is no salience, so β stands for the other rules' α times β.
RULE = Rule(
    name="pearce",
    title="Pearce",
    year=1987,
    parameters={
        "beta_on": BETA_ON._replace(default=0.16, sensible=(0.02, 0.36)),
        "beta_off": BETA_OFF._replace(default=0.16, sensible=(0.02, 0.36)),
    },
    shape=lambda cues: (1 + cues, cues),
    predict=predict,
    learn=learn,
    lone_cues_first=True,
)
