titanic_counts <- as.data.frame(Titanic)

titanic_rules <- function(...) {
  druid(titanic_counts, by = "Survived", counts = "Freq", ...)
}

# Columns that depend on each other differently in the groups "x" and "y".
tangled_groups <- function(seed, n = 300) {
  withr::local_seed(seed)
  group <- sample(c("x", "y"), n, replace = TRUE)
  like <- function(other, share) ifelse(runif(n) < share, other, sample(letters[1:2], n, TRUE))
  a <- like("a", 0)
  b <- like(a, 0.5)
  c <- like(b, ifelse(group == "x", 0.8, 0))
  d <- like(ifelse(a == c, "a", "b"), ifelse(group == "x", 0, 0.7))
  e <- replace(like(d, 0.5), sample(n, n / 10), NA)
  data.frame(group, a, b, c, d, e, f = round(rnorm(n, group == "x"), 2))
}

typed_labels <- c(
  "<b>", "a_b", "50%", "a|b", "*x*", "$a$", "[a](b)", "\\(a\\)", "a--b", "\"q\"", "&lt;"
)

typed_rules <- function() {
  n <- length(typed_labels)
  first <- data.frame("x_1 | y" = rep(typed_labels, 30), z = seq_len(30 * n), check.names = FALSE)
  second <- data.frame("x_1 | y" = rep("@other", 30 * n), z = -seq_len(30 * n), check.names = FALSE)
  name_populations(druid(first, second, min_confidence = 0), c("<i>", "b|_c"))
}
