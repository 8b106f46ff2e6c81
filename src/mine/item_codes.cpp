#include "mine/item_codes.h"

#include <utility>

namespace druid {

ItemCodes::ItemCodes(const std::vector<Part>& parts, const Vocabulary& vocabulary) : parts_(parts) {
  std::vector<std::vector<Item>> items(parts.front().table.columns.size());
  for (Item item = 0; item < vocabulary.size(); ++item)
    items[vocabulary[item].column].push_back(item);
  for (std::uint32_t c = 0; c < items.size(); ++c) {
    if (items[c].empty()) continue;
    Column column{c, std::move(items[c]), {}};
    std::vector<std::uint32_t> level_codes(parts.front().table.columns[c].n_levels + 1);
    for (std::uint32_t i = 0; i < column.items.size(); ++i) {
      level_codes[vocabulary[column.items[i]].level] = i + 1;
    }
    for (const Part& part : parts) {
      column.slot_codes.push_back(part.table.columns[c].slot_levels);
      for (std::uint32_t& code : column.slot_codes.back()) code = level_codes[code];
    }
    columns_.push_back(std::move(column));
  }
}

}  // namespace druid
