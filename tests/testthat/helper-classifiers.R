learners <- list(
  ripper = ripper,
  c45_rules = c45_rules,
  one_r = one_r,
  cn2 = cn2,
  cn2_entropy = function(...) cn2(..., measure = "entropy"),
  cn2_unordered = function(...) cn2(..., ordered = FALSE),
  covering = sequential_covering,
  covering_foil = function(...) sequential_covering(..., measure = "foil_gain", beam = 3),
  covering_upward = function(...) sequential_covering(..., search = "specific_to_general")
)

seeded <- function(learner, ...) {
  withr::with_seed(1, learner(...))
}

classes_of <- function(model, data) {
  as.character(predict(model, data)$.pred_class)
}

# The probabilities that ?predict.druid_classifier gives for `votes`, from all the rules' `counts`.
shrunk <- function(votes, counts) {
  counts <- counts[rowSums(counts) > 0, ]
  gini <- function(x) 1 - sum(prop.table(x)^2)
  r <- 1 - weighted.mean(apply(counts, 1, gini), rowSums(counts)) / gini(colSums(counts))
  m <- 2 / r + (44 - 40 * r) * nrow(counts) * rowSums(votes) / sum(counts)
  prop.table(votes + m %o% prop.table(colSums(counts) + 1), 1)
}

# Whether each rule covers each row, by running its text.
run_bodies <- function(bodies, data) {
  covers <- lapply(bodies, function(body) {
    rep_len(eval(str2lang(body), data, baseenv()) %in% TRUE, nrow(data))
  })
  matrix(as.logical(unlist(covers)), nrow(data))
}

# Every kind of column, with missing values and a noisy class.
mixed_examples <- function(n, seed) {
  withr::local_seed(seed)
  data <- data.frame(
    real = rnorm(n) / 3,
    count = rpois(n, 3),
    `odd name` = sample(c("a, b", 'say "x"', "NA", "", "back\\slash", "{1}"), n, TRUE),
    size = ordered(sample(3, n, TRUE), labels = c("low", "mid", "high")),
    flag = runif(n) < 0.4,
    day = as.Date("2024-01-01") + sample(90, n, TRUE),
    moment = as.POSIXct("2024-03-30", "Europe/Paris") + runif(n, 0, 3e5),
    check.names = FALSE
  )
  score <- (data$real > 0.1) + (data$`odd name` %in% c("a, b", "NA")) + (data$size > "low") +
    data$flag * (data$day > "2024-02-15") + (data$moment < "2024-04-01") + rnorm(n, sd = 0.3)
  data[] <- lapply(data, function(x) replace(x, runif(n) < 0.05, NA))
  data$class <- cut(score, c(-Inf, 1.5, 2.5, Inf), c("z {low}", "m, id", "high"))
  data
}

vertebrates <- utils::read.csv(strip.white = TRUE, text = "
  name,blood,birth,fly,water,class
  human,warm,yes,no,no,mammals
  python,cold,no,no,no,reptiles
  salmon,cold,no,no,yes,fishes
  whale,warm,yes,no,yes,mammals
  frog,cold,no,no,sometimes,amphibians
  komodo,cold,no,no,no,reptiles
  bat,warm,yes,yes,no,mammals
  pigeon,warm,no,yes,no,birds
  cat,warm,yes,no,no,mammals
  leopard shark,cold,yes,no,yes,fishes
  turtle,cold,no,no,sometimes,reptiles
  penguin,warm,no,no,sometimes,birds
  porcupine,warm,yes,no,no,mammals
  eel,cold,no,no,yes,fishes
  salamander,cold,no,no,sometimes,amphibians
  gila monster,cold,no,no,no,reptiles
  platypus,warm,no,no,no,mammals
  owl,warm,no,yes,no,birds
  dolphin,warm,yes,no,yes,mammals
  eagle,warm,no,yes,no,birds")

vertebrate_rules <- data.frame(
  body = c(
    'birth == "no" & fly == "yes"', 'birth == "no" & water == "yes"',
    'birth == "yes" & blood == "warm"', 'birth == "no" & fly == "no"', 'water == "sometimes"'
  ),
  head = sprintf('class == "%s"', c("birds", "fishes", "mammals", "reptiles", "amphibians"))
)

tree_data <- function(n, seed) {
  data <- mixed_examples(n, seed)
  data$rare <- factor(letters[1 + data$count %% 12], letters[1:12])
  data[!names(data) %in% c("day", "moment")]
}

expect_same_as_tree <- function(tree, data) {
  results <- augment(as_rule_classifier(tree), data)
  expected <- predict(tree, data)
  testthat::expect_identical(results$.pred_class, unname(predict(tree, data, type = "class")))
  testthat::expect_equal(unname(as.matrix(results[1 + seq_len(ncol(expected))])), unname(expected))
}
