test_that("every rule is kept or has a stand-in, and no two kept rules overlap", {
  data <- tangled_groups(1, n = 6000)
  rules <- druid(data, by = group, min_support = 0.02, min_power = 0.3, keep = "discriminating")
  short <- distinct_rules(rules, data, overlap = 0.6)
  folded <- folded_rules(short)
  expect_true(all(short$p_adjusted < 0.05))
  is_chance <- folded$reason == "not significant"
  expect_equal(is.na(folded$kept), is_chance)
  expect_equal(sum(short$stands_for) + sum(is_chance), nrow(rules))
  expect_true(all(rules$p_adjusted[match_rules(folded[is_chance, ], rules)] >= 0.05))
  expect_equal(nrow(folded) + sum(!is.na(match_rules(short, rules))), nrow(rules))
  expect_equal(short$body[folded$kept], folded$kept_body)

  weight <- as.vector(1 / table(data$group)[data$group])
  jaccard <- function(a, b) {
    hits <- function(x) sapply(paste(x$body, "&", x$head), holds_in, data)
    both <- crossprod(hits(a) * weight, hits(b))
    both / (outer(colSums(hits(a) * weight), colSums(hits(b) * weight), "+") - both)
  }
  direction <- sign(short$confidence1 - short$confidence2)
  among <- jaccard(short, short)
  conditions <- strsplit(sub("^TRUE & ", "", paste(short$body, "&", short$head)), " & ")
  is_part <- sapply(
    conditions, function(whole) vapply(conditions, function(part) all(part %in% whole), NA)
  )
  expect_lt(max(among[upper.tri(among) & outer(direction, direction, "==") & !is_part]), 0.6)
  overlapping <- folded[folded$reason == "overlap", ]
  expect_gt(nrow(overlapping), 10)
  expect_gte(min(diag(jaccard(overlapping, short[overlapping$kept, ]))), 0.6 - 1e-12)

  special <- folded[folded$reason == "special case", ][1, ]
  own <- holds_in(paste(special$body, "&", special$head), data)
  expect_equal(special$head, special$kept_head)
  expect_gte(weighted.mean(holds_in(special$kept_body, data)[own], weight[own]), 0.6)

  given <- match_rules(short, rules)
  kept <- short[!is.na(given), rule_table_columns]
  expect_equal(bare(kept), bare(rules[na.omit(given), ]))
})

test_that("no two kept rules overlap among hundreds of heads, with counts and unequal groups", {
  withr::local_seed(1)
  group <- rep(c("x", "y"), c(700, 1100))
  columns <- matrix(rnorm(1800 * 120), 1800) + 1.5 * rnorm(1800) * (group == "x")
  near_copies <- columns + rnorm(1800 * 120, sd = 0.3)
  data <- data.frame(cbind(columns, near_copies), group, n = sample(1:3, 1800, replace = TRUE))
  rules <- druid(data, by = group, counts = n, body_cols = c(X1, X121), max_length = 1)
  short <- distinct_rules(rules, data, by = group, counts = n)
  short <- short[short$confidence1 > short$confidence2 & short$length == 1, ]
  expect_gt(length(unique(short$head)), 128)

  weight <- data$n / ave(data$n, group, FUN = sum)
  hits <- sapply(paste(short$body, "&", short$head), holds_in, data)
  both <- crossprod(hits * weight, hits)
  jaccard <- both / (outer(diag(both), diag(both), "+") - both)
  expect_lt(max(jaccard[upper.tri(jaccard)]), 0.7)
  expect_gt(max(jaccard[upper.tri(jaccard)]), 0.68)
})

test_that("a wide table folds as comparing every pair of rules does, on any number of threads", {
  withr::local_seed(1)
  for (sizes in list(c(2400, 2400), c(1500, 2700))) {
    n <- sum(sizes)
    group <- rep(c("x", "y"), sizes)
    columns <- matrix(rnorm(n * 150), n) + 1.5 * rnorm(n) * (group == "x")
    data <- data.frame(cbind(columns, columns + rnorm(n * 150, sd = 0.3)), group)
    rules <- druid(data, by = group, body_cols = c(X1, X151), max_length = 1)
    rules <- rules[rules$length == 1 & passes_both(rules), ]
    converses <- data.frame(body = rules$head, head = rules$body)
    rules <- evaluate_rules(unique(rbind(converses, rules[c("body", "head")])), data, by = group)
    rules <- best_rules(rules, Inf)
    short <- distinct_rules(rules, data, threads = 1)
    expect_identical(distinct_rules(rules, data, threads = 2), short)
    expect_gt(length(unique(c(short$body, short$head))), 512)

    expect_folds_by_pairs(short, rules, data, sizes)
  }
})

test_that("long rules with one head fold as comparing every pair does, at any overlap", {
  withr::local_seed(1)
  sizes <- c(900, 1300)
  data <- data.frame(matrix(sample(3, 2200 * 12, TRUE, c(6, 2, 1)), 2200))
  data$group <- rep(c("x", "y"), sizes)
  data$y <- runif(2200) < ifelse(data$group == "x", 0.7, 0.3)
  # With every body of one length, none is a part of another.
  bodies <- replicate(600, {
    paste0("X", sort(sample(12, 3)), " == ", sample(3, 3, TRUE, c(3, 2, 1)), collapse = " & ")
  })
  rules <- evaluate_rules(data.frame(body = unique(bodies), head = "y == TRUE"), data, by = group)
  rules <- best_rules(rules[rules$hits1 + rules$hits2 > 0, ], Inf)
  for (overlap in c(0.01, 0.5, 0.7, 1)) {
    short <- distinct_rules(rules, data, overlap = overlap)
    expect_folds_by_pairs(short, rules, data, sizes, overlap)
  }
})

test_that("rules past the cliff, and mirror images, fold into the one finding", {
  withr::local_seed(1)
  data <- as.data.frame(matrix(sample(c("a", "b"), 4000 * 6, replace = TRUE), 4000))
  data$group <- rep(c("x", "y"), each = 2000)
  data$h <- c(rep(c(TRUE, FALSE), c(1200, 800)), rep(c(TRUE, FALSE), c(640, 1360)))
  rules <- druid(data, by = group, head_cols = h)
  expect_true(nrow(rules) > 3 && all(rules$length > 0))
  short <- distinct_rules(rules, data)
  expect_equal(c(short$body, short$head), c("TRUE", "h == TRUE"))
  folded <- folded_rules(short)
  reason <- ifelse(folded$head == "h == TRUE", "", ", mirror image")
  expect_equal(folded$reason, paste0("needless condition", reason))

  mirrored <- druid(data, by = group, head_cols = h, min_power = 0.3, max_length = 0)
  folded <- folded_rules(distinct_rules(mirrored, data))
  expect_equal(c(folded$head, folded$reason), c("h == FALSE", "mirror image"))

  evaluated <- distinct_rules(evaluate_rules(rules, data, by = group), data)
  expect_false(anyNA(match_rules(evaluated, rules)))
})

test_that("counts fold as repeated rows do, and no rules give none", {
  people <- titanic_counts[rep(1:32, titanic_counts$Freq), 1:4]
  rules <- titanic_rules(min_power = 0.1)
  expect_identical(
    distinct_rules(rules, titanic_counts, counts = Freq, overlap = 0.4),
    distinct_rules(rules, people, overlap = 0.4)
  )
  none <- distinct_rules(rules[0, ], people)
  expect_equal(c(nrow(none), nrow(folded_rules(none))), c(0, 0))
  expect_error(distinct_rules(rules, titanic_counts), class = "druid_error_other_data")
  expect_error(folded_rules(rules), class = "druid_error_rules")
})

test_that("a real interaction is kept, and copies of a main effect fold into it", {
  skip_if_not_installed("modeldata")
  skip_if_not_installed("survival")
  churn <- modeldata::mlc_churn
  short <- distinct_rules(druid(churn, by = churn), churn)
  expect_true(all(short$p_body[short$head == 'international_plan == "yes"'] < 0.05, na.rm = TRUE))
  # The charge is the minutes times a rate, so either may stand for the other.
  is_long_calls <- short$body %in% c("total_intl_minutes >= 12", "total_intl_charge >= 3.25")
  expect_equal(short$head[is_long_calls], 'international_plan == "yes"')

  chain <- survival::flchain[c(1:8, 10)]
  short <- distinct_rules(druid(chain, by = death), chain)
  expect_equal(c(short$body[[1]], short$head[[1]]), c("TRUE", "age >= 72"))
  expect_false(any(mentions(short$body, "sex") & short$head == "age >= 72"))
})

test_that("a short list that is folded again accounts for the first rules", {
  data <- tangled_groups(1, n = 1000)
  rules <- druid(data, by = group)
  once <- distinct_rules(rules, data)
  expect_identical(distinct_rules(once, data)$stands_for, once$stands_for)
  twice <- distinct_rules(once, data, overlap = 0.1)
  expect_lt(nrow(twice), nrow(once))
  expect_equal(sum(twice$stands_for), sum(once$stands_for))
  expect_equal(nrow(folded_rules(twice)) + sum(!is.na(match_rules(twice, rules))), nrow(rules))
})

test_that("a two-valued column is told from one side", {
  admissions <- as.data.frame(UCBAdmissions)
  rules <- druid(
    admissions, by = Gender, counts = Freq, head_cols = Admit, min_power = 0.05, min_support = 0.01
  )
  expect_length(unique(rules$head), 2)
  short <- distinct_rules(rules, admissions, counts = Freq)
  again <- evaluate_rules(rules, admissions, counts = Freq)
  for (shown in list(short, top_rules(rules, 10), top_rules(again, 2))) {
    expect_equal(shown$body, c("TRUE", 'Dept == "A"'))
    expect_equal(unique(shown$head), 'Admit == "Admitted"')
    expect_equal(shown$confidence1, c(557 / 1835, 89 / 108))
  }
})

test_that("every rule is checked against the data", {
  data <- tangled_groups(1)
  rules <- druid(data, by = group)
  rules <- rules[order(mentions(rules, "a")), ]
  expect_false(any(mentions(rules[1:10, ], "a")))
  other <- transform(data, a = rev(a))
  expect_error(distinct_rules(rules, other), class = "druid_error_other_data")
  expect_error(explain_rule(rules, other, rule = 1), class = "druid_error_other_data")
})
