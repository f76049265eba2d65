$ ell(lambda) = n (ln lambda - lambda macron(x)) $
$ hat(lambda) = 1 / macron(x) $
