#include "fit/confirm.h"

#include <cmath>
#include <utility>

#include "fit/gap_test.h"

namespace druid::fit {

std::vector<Difference> confirm(const Dataset& data, const std::vector<bool>& separates,
                                double alpha, Runtime& runtime) {
  const Model empty(data, Target::groups(data), runtime);
  Model model = empty;
  std::vector<Difference> kept;
  for (std::uint32_t f = 0; f < separates.size(); ++f) {
    Difference found;
    const std::uint32_t body = 2 * f;
    found.rule.head = where_true(data, body + 1);
    found.rule.body.push_back(where_true(data, body));
    found.rule.price = std::log(as_double(separates.size()));
    found.separates = separates[f];
    // A level that no row has shares the code of missing cells.
    const bool has_body = found.rule.body.front().condition.bounds.front() < data[body].n_codes();
    if (!has_body || data[body + 1].n_codes() < 2) continue;

    RuleRows rows(data, found.rule);
    const std::vector<Feature> features{{&rows.cases}, {&rows.hits}};
    found.log_p = exact_gap(empty, features).log_p;
    found.log_p_adjusted = exact_gap(model, features).log_p + found.rule.price;
    if (!(std::fmax(found.log_p, found.log_p_adjusted) < std::log(alpha))) continue;
    if (!found.separates) {
      if (rows.cases.count() < data.size()) {
        model.add(Term::indicator(std::move(rows.cases), kDifferenceRidge));
      }
      model.add(Term::indicator(std::move(rows.hits), kDifferenceRidge));
      model.fit_all();
    }
    kept.push_back(std::move(found));
  }
  return kept;
}

}  // namespace druid::fit
