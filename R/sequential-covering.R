#' Learn a decision list by sequential covering
#'
#' The textbook method, with each of its choices as an option. For one class after another, it
#' learns one rule, removes the rows that the rule covers, and repeats. The last class is the
#' default.
#'
#' A class is finished when it has `max_rules` rules, or when the search finds no rule that covers
#' `min_cases` of its remaining rows with an accuracy of at least `min_accuracy`.
#'
#' *General to specific* starts from the empty rule, and adds one condition at a time to each of the
#' `beam` best rules. The best rule seen is kept. FOIL gain compares a rule with the one it extends,
#' so with it the search goes on until the best rule makes no error or nothing gains.
#'
#' *Specific to general* starts from all the values of a random row, and drops the condition whose
#' loss gives the best rule until any loss would make it worse and, with `prune`, every condition
#' passes the test below. The best of `beam` such rules is kept. The search gives up after 100
#' starting rows in a row give no acceptable rule. FOIL gain is measured from the empty rule. Call
#' [set.seed()] first for the same rules each time.
#'
#' @inheritSection cn2 Pruning
#' @inheritSection ripper Data
#' @inheritParams cn2
#' @inheritParams rule_classifier
#' @param measure What ranks rules: `"m_estimate"`, `"laplace"`, `"accuracy"`, `"foil_gain"` or
#'   `"likelihood_ratio"`; see [rule_quality()]. Each is taken on the rows that are left, and the
#'   likelihood ratio sets the class against all the others together. The default is `"m_estimate"`,
#'   or `"laplace"` if `prune` is `FALSE`.
#' @param m The weight of the prior in the m-estimate. By default it grows with the class, or is the
#'   number of classes if `prune` is `FALSE`.
#' @param search The direction in which a rule is searched for.
#' @param order The order of the classes: `"rarity"` (rarest first), `"prevalence"` (commonest
#'   first) or `"cost"` (costliest first).
#' @param min_accuracy The lowest accuracy that a rule may have on the rows that are left.
#' @param max_rules The most rules for each class.
#' @inherit ripper return
#' @family learners
#' @examples
#' sequential_covering(Species ~ ., iris)
#'
#' costs <- c(setosa = 1, versicolor = 2, virginica = 10)
#' sequential_covering(Species ~ ., iris, measure = "foil_gain", order = "cost", costs = costs)
#' @export
sequential_covering <- function(formula = NULL, data = NULL, ..., x = NULL, y = NULL,
                                measure = NULL, prune = TRUE,
                                search = c("general_to_specific", "specific_to_general"), beam = 1,
                                order = c("rarity", "prevalence", "cost"), costs = NULL,
                                min_cases = 2, min_accuracy = 0.5, max_rules = Inf,
                                max_length = Inf, m = NULL, weights = NULL,
                                threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  from_examples <- check_choice(search, eval(formals()$search)) == "specific_to_general"
  order <- check_choice(order, eval(formals()$order))
  check_share(min_accuracy)
  check_whole(max_rules, 0, allow_infinite = TRUE)
  check_prior_weight(m)
  options <- search_options(measure, covering_measures, prune, beam, min_cases, max_length, call)
  examples <- read_training(formula, enquo(data), x, enquo(y), enquo(weights), call)
  classes <- present_classes(order, examples, costs, call)
  options <- c(options, list(
    class_order = match(classes, present_classes("prevalence", examples)) - 1L,
    from_examples = from_examples,
    min_accuracy = min_accuracy,
    max_rules = max_rules,
    m = m %||% if (prune) 0 else length(classes),
    seed = if (from_examples) draw_seed() else 0
  ))
  learn_classifier("sequential_covering", "Sequential covering", examples, options, threads, call)
}

# In the order of `Measure` in src/learn/class_judge.h.
covering_measures <- c("accuracy", "laplace", "m_estimate", "foil_gain", "likelihood_ratio")
