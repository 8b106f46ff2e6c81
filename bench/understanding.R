# Times the functions that explain a result, on the default result of each data set.
source("bench/common.R")

draw <- function(object, ...) {
  file <- tempfile(fileext = ".png")
  grDevices::png(file, 700, 500)
  on.exit({
    grDevices::dev.off()
    unlink(file)
  })
  plot(object, ...)
}

classes <- c(mushroom = "class", "telco-churn" = "Churn", adult = "income")
for (name in names(classes)) {
  class <- classes[[name]]
  data <- read_shared(name)
  rules <- druid(data, by = !!class)
  why <- explain_rule(rules, data, rule = 1)
  runs <- list(
    druid = function() druid(data, by = !!class),
    summary = function() utils::capture.output(summary(rules)),
    distinct_rules = function() distinct_rules(rules, data),
    rule_matrix = function() rule_matrix(rules, data),
    explain_rule = function() explain_rule(rules, data, rule = 1),
    druid_sweep = function() druid_sweep(data, by = !!class),
    `its 15 searches apart` = function() {
      for (support in 1:5 / 10) {
        for (confidence in c(0.1, 0.5, 0.9)) {
          druid(data, by = !!class, min_support = support, min_confidence = confidence)
        }
      }
    },
    `plot top` = function() draw(rules),
    `plot scatter` = function() draw(rules, "scatter"),
    `plot map` = function() draw(rules, "map"),
    `plot explanation` = function() draw(why),
    knit_print = function() knitr::knit_print(rules),
    mentions = function() mentions(rules, names(data)[[2]])
  )
  if (requireNamespace("arules", quietly = TRUE)) {
    runs$as_arules <- function() as_arules(rules, data)
  }
  taken <- vapply(runs, seconds, 1, times = 5)
  show_table(
    sprintf("%s: %d rules, %d distinct", name, nrow(rules), nrow(distinct_rules(rules, data))),
    list(data.frame(step = names(runs), seconds = taken, times_druid = taken / taken[["druid"]]))
  )
}

cpu_seconds <- function(code) sum(system.time(code)[c("user.self", "sys.self")])
set.seed(1)
shapes <- data.frame(
  rows = c(120, 20, 20, 50, 50, 100, 100, 100),
  columns = c(90, 700, 5000, 200, 1000, 200, 750, 20000),
  is_binary = c(FALSE, FALSE, TRUE, TRUE, FALSE, TRUE, FALSE, FALSE)
)
show_table("Short, wide tables of noise", Map(function(rows, columns, is_binary) {
  cells <- rnorm(rows * columns)
  data <- cbind(as.data.frame(matrix(if (is_binary) cells > 0 else cells, rows)), g = 1:2)
  mining <- cpu_seconds(rules <- suppressMessages(druid(data, by = "g")))
  data.frame(
    rows, columns, is_binary, depth = glance(rules)$max_length, rules = nrow(rules),
    cpu_seconds = mining,
    megabytes = added_megabytes("druid", list(data, by = "g")),
    distinct_times_druid = cpu_seconds(distinct_rules(rules, data)) / mining
  )
}, shapes$rows, shapes$columns, shapes$is_binary))

# Columns that are correlated in one group alone give many rules that are significant and distinct.
alike_in_one <- function(rows, columns, g) {
  shared <- rnorm(rows) * (g == 1)
  (matrix(rnorm(rows * columns), rows) + shared) / sqrt(1 + (g == 1))
}
# Noisy copies of a few factors give each rule many others that it nearly overlaps.
in_clusters <- function(rows, columns, g, clusters, noise) {
  factors <- matrix(rnorm(rows * clusters), rows)
  half <- seq_len(clusters / 2)
  factors[, half] <- factors[, half] + 2 * factors[, clusters / 2 + 1] * (g == 1)
  factors[, rep_len(seq_len(clusters), columns)] + rnorm(rows * columns, sd = noise)
}
shapes <- utils::read.table(header = TRUE, text = "
  rows    columns clusters noise
  5000    200     NA       NA
  5000    400     NA       NA
  5000    800     NA       NA
  50000   200     NA       NA
  5000    400     10       0.4
  5000    800     10       0.4
  5000    1100    10       0.4
  100000  200     10       0.4
  5000    800     4        0.15
  5000    800     2        0.4
  5000    1000    2        0.8
  2000000 6       2        0.4
")
show_table("Tables with many real differences", .mapply(function(rows, columns, clusters, noise) {
  g <- rep_len(1:2, rows)
  data <- data.frame(g, if (is.na(clusters)) {
    alike_in_one(rows, columns, g)
  } else {
    in_clusters(rows, columns, g, clusters, noise)
  })
  mining <- system.time(rules <- suppressMessages(druid(data, by = "g")))
  folding <- system.time(short <- distinct_rules(rules, data))
  cpu <- function(taken) sum(taken[c("user.self", "sys.self")])
  data.frame(
    rows, columns, clusters, noise,
    rules = nrow(rules), distinct = nrow(short), cpu_seconds = cpu(mining),
    distinct_times_druid = cpu(folding) / cpu(mining),
    in_wall_time = folding[["elapsed"]] / mining[["elapsed"]]
  )
}, shapes, NULL))
