# Plain R versions of what key_differences() computes.

holds_in <- function(text, data) {
  rep_len(eval(str2lang(text), data) %in% TRUE, nrow(data))
}

table_ratio <- function(head, group) {
  seen <- table(head, group)
  expected <- outer(rowSums(seen), colSums(seen)) / sum(seen)
  2 * sum((seen * log(seen / expected))[seen > 0])
}

# Each way to split a column of labels, as the rows on one side and the share of the column's
# weight.
label_splits <- function(x) {
  labels <- sort(unique(x))
  n <- length(labels)
  known <- if (anyNA(x)) 0.85 else 1
  sets <- unlist(
    lapply(seq_len(n %/% 2), function(size) combn(labels, size, simplify = FALSE)), FALSE
  )
  splits <- lapply(sets, function(set) {
    size <- length(set)
    n_splits <- choose(n, size) / if (2 * size == n) 2 else 1
    list(
      rows = ifelse(is.na(x), NA, x %in% set),
      weight = known / size / sum(1 / seq_len(n %/% 2)) / n_splits
    )
  })
  c(splits, if (anyNA(x)) list(list(rows = is.na(x), weight = 0.15)))
}

# Every rule on columns of labels with at most one condition in its body, from the greatest merit.
brute_force_rules <- function(data, group, max_length) {
  splits <- lapply(data, label_splits)
  p <- length(data)
  bodies <- list(list(rows = TRUE, weight = 0.7, column = ""))
  for (column in names(data)[max_length > 0]) {
    for (split in splits[[column]]) {
      weight <- 0.18 * split$weight / 2 / (p - 1)
      bodies <- c(
        bodies,
        lapply(list(split$rows, !split$rows), function(rows) {
          list(rows = rows %in% TRUE, weight = weight, column = column)
        })
      )
    }
  }
  rules <- list()
  for (body in bodies) {
    for (column in setdiff(names(data), body$column)) {
      for (split in splits[[column]]) {
        gain <- table_ratio(split$rows[body$rows], group[body$rows])
        rules[[length(rules) + 1]] <- list(
          body = body$column, head = column, gain = gain,
          price = log(p / body$weight / split$weight)
        )
      }
    }
  }
  rules <- vctrs::vec_rbind(!!!lapply(rules, list2DF))
  rules[order(rules$price - rules$gain / 2), ]
}

gain_of <- function(finding, data, group) {
  rows <- holds_in(finding$body, data)
  column <- data[[all.vars(str2lang(finding$head))]]
  is_case <- rows & (grepl("is.na", finding$head) | !is.na(column))
  table_ratio(holds_in(finding$head, data)[is_case], group[is_case])
}

# Twice the log likelihood of a logistic model with an intercept, less its `ridges`.
ridge_fit <- function(x, y, ridges) {
  x <- cbind(1, x)
  ridges <- c(0, ridges)
  beta <- numeric(ncol(x))
  for (step in 1:40) {
    p <- plogis(c(x %*% beta))
    beta <- beta + solve(
      crossprod(x * p * (1 - p), x) + diag(ridges, ncol(x)), crossprod(x, y - p) - ridges * beta
    )
  }
  2 * sum(dbinom(y, 1, plogis(c(x %*% beta)), log = TRUE)) - sum(ridges * beta^2)
}

# The columns of the model's terms, which the core gives by level.
term_matrices <- function(terms, schemes, data) {
  lapply(terms, function(term) {
    scheme <- schemes[[term$column]]
    x <- data[[scheme$name]]
    level <- if (scheme$kind == "text") {
      match(as.character(x), scheme$labels)
    } else {
      scheme$slot_levels[2 * findInterval(x, scheme$points) + 1 - x %in% scheme$points]
    }
    feature <- term$features[replace(level, is.na(level), length(term$features))]
    outer(
      feature * holds_in(found_rule_text(term$body, schemes, names(data)), data),
      seq_len(max(term$features)), `==`
    )
  })
}

# Customers whose columns hang together, as real ones do.
customers <- function(n, seed) {
  withr::local_seed(seed)
  age <- round(runif(n, 18, 80))
  income <- round(exp(rnorm(n, 10 + age / 100, 0.5)))
  data.frame(
    age, income, spend = round(income * runif(n, 0.01, 0.2), 2),
    region = factor(sample(letters[1:8], n, TRUE, c(30, 25, 15, 10, 10, 6, 2, 2))),
    plan = factor(ifelse(runif(n) < plogis((age - 50) / 20), "gold", "free")), visits = rpois(n, 3)
  )
}

trial_rows <- function(n, seed, log_effect = 0) {
  data <- customers(n, seed)
  withr::local_seed(seed + 1e6)
  data$arm <- sample(c("new", "old"), n, TRUE)
  data$effect <- (data$arm == "new") * eval(substitute(log_effect), data)
  data$converted <- runif(n) < plogis(
    -1 + (data$age - 50) / 30 + (data$plan == "gold") / 2 + data$effect
  )
  data$revenue <- (runif(n) < 0.2) * rlnorm(n, 3 + data$effect + data$visits / 10)
  data[names(data) != "effect"]
}

# `rules` are ranked, and have no needless conditions. The populations' rows come in order.
expect_folds_by_pairs <- function(short, rules, data, sizes, overlap = 0.7) {
  hits <- sapply(paste(rules$body, "&", rules$head), holds_in, data)
  hits <- Matrix::Matrix(hits / sqrt(rep(sizes, sizes)), sparse = TRUE)
  both <- as.matrix(Matrix::crossprod(hits))
  own <- diag(both)
  direction <- direction_of(rules)
  into <- seq_len(nrow(rules))
  for (r in into) {
    kept <- which(into == seq_along(into) & into < r & direction %in% direction[r])
    whole <- ifelse(rules$head[kept] == rules$head[r], own[r], own[r] + own[kept] - both[kept, r])
    into[r] <- c(kept[both[kept, r] >= (overlap - 1e-12) * whole], r)[1]
  }
  testthat::expect_identical(match_rules(short, rules), unique(into))
  testthat::expect_identical(short$stands_for, tabulate(into)[unique(into)])
}
