# Made-up tables of shapes that the public data sets lack. Each returns two populations.

random_factor <- function(n, n_levels, skew = 0) {
  codes <- sample.int(n_levels, n, replace = TRUE, prob = seq_len(n_levels)^-skew)
  structure(codes, levels = paste0("v", seq_len(n_levels)), class = "factor")
}

# In the second population, the first column mostly repeats the second.
random_populations <- function(sizes, n_columns, make_column) {
  lapply(1:2, function(p) {
    frame <- list2DF(lapply(seq_len(n_columns), function(i) make_column(sizes[[p]])))
    names(frame) <- paste0("x", seq_len(n_columns))
    copied <- p == 2 & runif(sizes[[p]]) < 0.7
    frame$x1[copied] <- frame$x2[copied]
    frame
  })
}

factor_populations <- function(n, n_levels, skew = 0) {
  random_populations(c(n, n) / 2, 10, function(n) random_factor(n, n_levels, skew))
}

with_column <- function(populations, make_column) {
  lapply(populations, function(frame) cbind(frame, extra = make_column(nrow(frame))))
}

shuffled_halves <- function(data) {
  unname(split(data, sample(rep_len(1:2, nrow(data)))))
}

# Each shape gives the arguments of a druid() call.
shapes <- list(
  "2,000 sparse columns, 10,000 rows" = function() {
    random_populations(c(5e3, 5e3), 2000, function(n) runif(n) < 0.02)
  },
  "the same, min_confidence = 0.02" = function() {
    c(random_populations(c(5e3, 5e3), 2000, function(n) runif(n) < 0.02), min_confidence = 0.02)
  },
  "10,000 postcodes, 1M rows" = function() {
    with_column(factor_populations(1e6, 4, 1), function(n) random_factor(n, 1e4, 1))
  },
  "the same, thresholds at 0.001 and 0" = function() {
    populations <- with_column(factor_populations(1e6, 4, 1), function(n) random_factor(n, 1e4, 1))
    c(populations, min_support = 0.001, min_confidence = 0, max_length = 2)
  },
  "1M identifiers" = function() {
    with_column(factor_populations(1e6, 4), function(n) sprintf("id%.0f", runif(n, 0, 1e15)))
  },
  "20,000 rows against 20 (adult)" = function() {
    populations <- split_on(read_shared("adult"), "income")
    list(populations[[1]][1:20000, ], populations[[2]][1:20, ])
  },
  "two halves of adult" = function() shuffled_halves(read_shared("adult")),
  "two halves of telco, min_power = 0.1" = function() {
    c(shuffled_halves(read_shared("telco-churn")), min_power = 0.1)
  },
  "10 text columns, 1M rows" = function() {
    random_populations(c(5e5, 5e5), 10, function(n) as.character(random_factor(n, 5, 1)))
  },
  "10 columns of doubles, 1M rows" = function() random_populations(c(5e5, 5e5), 10, rnorm),
  "10 columns of integers, 1M rows" = function() {
    random_populations(c(5e5, 5e5), 10, function(n) rpois(n, 40))
  },
  "one frame and by, 1M rows" = function() {
    list(cbind(do.call(rbind, factor_populations(1e6, 4)), side = 1:2), by = "side")
  },
  "mushroom, keep = \"discriminating\"" = function() {
    c(split_on(read_shared("mushroom"), "class"), keep = "discriminating")
  },
  "mushroom, prefer_test = \"fisher\"" = function() {
    c(split_on(read_shared("mushroom"), "class"), prefer_test = "fisher")
  },
  "adult, 0.01, prefer_test = \"fisher\"" = function() {
    c(split_on(read_shared("adult"), "income"), min_support = 0.01, prefer_test = "fisher")
  }
)

class_columns <- c(
  adult = "income", "census-income-kdd" = "income", "connect-4" = "class", "credit-g" = "class",
  "kr-vs-kp" = "class", letter = "class", military = "gender", mushroom = "class",
  soybean = "class",
  splice = "Class", "telco-churn" = "Churn", "tic-tac-toe" = "Class", vote = "Class"
)
