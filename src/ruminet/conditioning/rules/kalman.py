"""Learn fastest about what is least certain. C is the covariance of the strengths.

C += drift_variance · I
k = C x / (xᵀ C x + noise_variance)
ΔV = k (λ − ΣV)
ΔC = −k xᵀ C

Multiplying all three variances by the same number changes no prediction.
"""

from ruminet.conditioning.rule import Array, Parameter, Rule, summed


def start(memory: Array, alpha: Array, p: Array) -> None:
    prior_variance, C = p[0], memory[2:]
    for i in range(len(C)):
        C[i, i] = prior_variance


def learn(memory: Array, x: Array, us: float, alpha: Array, p: Array) -> None:
    _, drift_variance, noise_variance = p
    V, Cx, C = memory[0], memory[1], memory[2:]
    error = us - summed(memory, x, p)
    error_variance = noise_variance
    for i in range(len(x)):
        C[i, i] += drift_variance
        Cx[i] = 0.0
        for j in range(len(x)):
            Cx[i] += C[i, j] * x[j]
        error_variance += x[i] * Cx[i]
    for i in range(len(x)):
        k = Cx[i] / error_variance
        V[i] += k * error
        for j in range(len(x)):
            C[i, j] -= k * Cx[j]


RULE = Rule(
    name="kalman",
    title="Kalman",
    year=2001,
    parameters={
        "prior_variance": Parameter(1.0, (0, 1000), (0.1, 2), "doubt about a new cue's strength"),
        "drift_variance": Parameter(0.01, (0, 1000), (0.001, 0.1), "doubt added on each trial"),
        "noise_variance": Parameter(1.0, (1e-6, 1000), (0.2, 2), "noise expected in the outcome"),
    },
    shape=lambda cues: (2 + cues, cues),
    start=start,
    learn=learn,
)
