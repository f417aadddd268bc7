def adversarial_round(model, training, seed):
    return training


def with_disguises(training, kinds, seed):
    return training
