# How often `code` parses rule text, and how often it encodes columns.
count_steps <- function(code) {
  steps <- c("parse_rules", "encode_columns")
  seen <- character()
  note <- function(step) seen <<- c(seen, step)
  core <- asNamespace("druid")
  withr::defer(for (step in steps) suppressMessages(untrace(step, where = core)))
  for (step in steps) {
    suppressMessages(trace(step, call2(note, step), where = core, print = FALSE))
  }
  capture.output(invisible(code))
  as.double(table(factor(seen, steps)))
}

expect_steps <- function(code, parses, encodes) {
  testthat::expect_equal(count_steps(code), c(parses, encodes), label = deparse1(substitute(code)))
}

test_that("each verb parses at most once, and encodes at most once", {
  data <- tangled_groups(1)
  expect_steps(rules <- druid(data, by = group), 0, 1)
  expect_steps(druid_sweep(data, by = group), 0, 1)
  expect_steps(evaluate_rules(rules, data), 1, 1)
  expect_steps(distinct_rules(rules, data), 1, 1)
  expect_steps(explain_rule(rules, data, rule = 1), 1, 1)
  expect_steps(explain_rule(rules, data, rule = c(body = "f > 0.7", head = 'a == "a"')), 1, 1)
  expect_steps(rule_matrix(rules, data), 1, 1)
  expect_steps(rule_quality(rules, data), 1, 1)
  expect_steps(check_rules(rules, data), 1, 1)
  expect_steps(mentions(rules, "a"), 1, 0)
  expect_steps(print(rules), 1, 0)
  expect_steps(print(summary(rules)), 1, 0)

  for (learn in list(ripper, cn2, one_r, c45_rules, sequential_covering)) {
    expect_steps(model <- learn(group ~ ., data), 0, 1)
  }
  expect_steps(augment(model, data), 1, 1)
  expect_steps(rule_classifier(tidy(model), data, order = "accuracy"), 1, 1)
  expect_steps(rule_quality(model, data), 1, 1)
  expect_steps(print(model), 1, 0)
  expect_steps(summary(model), 1, 0)

  table <- put_table(local_sqlite(), data)
  expect_steps(druid(table, by = group), 0, 1)
  expect_steps(distinct_rules(rules, table), 1, 1)
  expect_steps(explain_rule(rules, table, rule = 1), 1, 1)
  expect_steps(rule_exprs(rules[1:3, ], table), 1, 0)
})

test_that("any set of levels is written as text that has the same rows", {
  withr::local_seed(1)
  some <- function(values) sample(values[c(seq_along(values), NA)], 300, TRUE)
  data <- data.frame(
    label = some(letters[1:4]), kept = addNA(some(letters[1:3])), flag = some(c(TRUE, FALSE)),
    few = some(c(1, 2.5, 7)), many = some(rnorm(100)), day = some(.Date(1:60))
  )
  for (cut in list(cut_in_bins(5), cut_every_value)) {
    encoded <- encode_columns(one_frame(data, "data"), names(data), new_cuts(cut), engine(), NULL)
    column <- rep(seq_along(data), 12)
    bounds <- lapply(column, function(i) {
      n <- encoded$schemes[[i]]$n_values
      levels <- sort(sample(n + 1L, sample(n, 1)))
      if (i > 4) sort(sample(0:n, 2)) else c(rbind(levels - 1L, levels))
    })
    found <- list(column = column, bounds = bounds, item = sample(72), length = rep(1:2, 24))
    fired <- cpp_fired_rules(c(encoded, found), engine())
    holds <- sapply(rule_text(level_rules(encoded$schemes, found)), holds_in, data)
    expect_identical(fired, lapply(seq_len(300), function(row) unname(which(holds[row, ]))))
  }
})

test_that("a column's values are listed once and in order, whatever their number, sign and size", {
  withr::local_seed(1)
  for (n in c(100, 5000)) {
    x <- c(rnorm(n) * 10^runif(n, -5, 200), 1.7e12 + seq_len(n), -1.7e12 - seq_len(n), Inf, -Inf, 0)
    cells <- cell_distribution(list(list(values = sample(c(x, x, NA)))), list(NULL), engine(1))
    expect_identical(cpp_list_values(cells, "time")$lows, sort(x))
  }
})

test_that("the reader takes many populations and any roles, from frames and lazy tables alike", {
  data <- data.frame(g = c(NA, rep(1:5, 8)), x = c("a", "b", "b", NA, "a", "a")[1:41 %% 6 + 1])
  data <- cbind(data, n = 0:40 %% 3, y = 0:40 / 2)
  used <- data[!is.na(data$g), ]
  for (table in list(data, put_table(local_sqlite(), data))) {
    roles <- list(counts = quo(n), by = quo(g), outcome = quo(y))
    populations <- read_populations(table, , roles, NULL, NULL, engine(), NULL, most = 50)
    expect_equal(populations$sizes, as.vector(rowsum(used$n, used$g)))
    cuts <- new_cuts(NULL, labels = sorted_labels)
    encoded <- encode_columns(populations, "x", cuts, engine(), NULL)
    expect_equal(
      cpp_count_levels(encoded$parts, 5, engine())[[1]], xtabs(n ~ x + g, used, addNA = TRUE)[, ],
      ignore_attr = TRUE
    )
    part <- encoded$parts[[1]]
    expect_equal(sum(part$roles$outcome * part$frequencies), sum(used$y * used$n))
  }
})

test_that("a table of rules has tidy() and glance()", {
  rules <- name_populations(titanic_rules(), c("died", "lived"))
  expect_identical(tidy(rules), as_tibble(rules))
  expect_equal(
    as.list(glance(rules))[1:6],
    list(
      population1 = "died", population2 = "lived", size1 = 1490, size2 = 711, rules = nrow(rules),
      significant = sum(rules$p_adjusted < 0.05)
    )
  )
  again <- evaluate_rules(rules, titanic_counts, counts = Freq)
  expect_identical(lapply(glance(again), typeof), lapply(glance(rules), typeof))
})

test_that("evaluate_rules() inherits the split, and the names while they are true", {
  rules <- druid(titanic_counts, by = Class, groups = c("Crew", "1st"), counts = Freq)
  rules <- name_populations(rules, c("staff", "rich"))
  names <- function(...) unname(unlist(glance(evaluate_rules(rules, ..., counts = Freq))[1:2]))
  expect_equal(names(titanic_counts), c("staff", "rich"))
  expect_equal(names(titanic_counts, groups = c("1st", "Crew")), c("rich", "staff"))
  expect_equal(names(titanic_counts, groups = c("1st", "2nd")), c("1st", "2nd"))
  expect_equal(names(titanic_counts[1:20, ], titanic_counts[21:32, ]), c("staff", "rich"))
  expect_equal(rule_keys(evaluate_rules(rules, titanic_counts, counts = Freq)), rule_keys(rules))
})

test_that("the verbs on rules take a classifier, or a table with any heads", {
  data <- tangled_groups(1)
  model <- ripper(group ~ ., data)
  bodies <- tidy(model)$body
  expect_identical(rule_matrix(model, data[-1]), rule_matrix(tidy(model), data, part = "body"))
  expect_identical(mentions(model, "d"), mentions(bodies, "d"))
  expect_error(mentions(list(1), "d"), "a classifier", class = "druid_error_argument")

  rules <- druid(data, by = group, min_power = 0.3)
  quality <- rule_quality(rules, data)
  expect_equal(quality$cases, rules$cases1 + rules$cases2)
  expect_equal(quality$laplace, (rules$hits1 + rules$hits2 + 1) / (quality$cases + 2))
  prior <- vapply(rules$head, function(head) mean(eval(str2lang(head), data), na.rm = TRUE), 1)
  expect_equal(quality$m_estimate, unname(quality$hits + 2 * prior) / (quality$cases + 2))

  table <- put_table(local_sqlite(), data)
  expect_identical(rule_exprs(model, table), rule_exprs(bodies, table))
  hits <- dplyr::collect(dplyr::filter(table, !!rule_exprs(rules[1, ], table)[[1]]))
  expect_equal(nrow(hits), quality$hits[[1]])
})

test_that("ordered factors are compared by size only where the frames agree", {
  frame <- function(levels) data.frame(x = factor(c("mid", "high"), levels, ordered = TRUE))
  rule <- data.frame(body = "TRUE", head = 'x > "mid"')
  full <- frame(c("low", "mid", "high"))
  expect_equal(evaluate_rules(rule, full, frame(c("mid", "high")))$hits2, 1)
  expect_error(
    evaluate_rules(rule, full, frame(c("high", "mid"))), "another order",
    class = "druid_error_column_types"
  )
})
