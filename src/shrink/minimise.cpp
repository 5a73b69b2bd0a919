#include "shrink/minimise.h"

#include <algorithm>
#include <future>
#include <map>

namespace shrink {

Minimised minimise(Subset all, size_t workers, const std::function<bool(const Subset&)>& holds,
                   const std::function<bool()>& is_over) {
  Subset kept = std::move(all);
  std::map<Subset, bool> known;
  for (size_t stretch = kept.size(); !kept.empty();) {
    const size_t before = kept.size();
    // From the end, since a later command often needs an earlier one.
    for (size_t end = kept.size(); end > 0;) {
      if (is_over()) return {kept};
      std::vector<std::pair<size_t, Subset>> candidates;
      std::map<Subset, std::future<bool>> running;
      for (; end > 0 && running.size() < workers; end -= std::min(end, stretch)) {
        const size_t begin = end - std::min(end, stretch);
        Subset rest(kept.begin(), kept.begin() + static_cast<ptrdiff_t>(begin));
        rest.insert(rest.end(), kept.begin() + static_cast<ptrdiff_t>(end), kept.end());
        if (!known.contains(rest)) running[rest] = std::async(std::launch::async, holds, rest);
        candidates.emplace_back(begin, std::move(rest));
      }
      for (auto& [subset, result] : running) known[subset] = result.get();
      const auto found =
          std::ranges::find_if(candidates, [&](const auto& one) { return known.at(one.second); });
      if (found != candidates.end()) std::tie(end, kept) = *found;
    }
    if (stretch == 1 && kept.size() == before) break;
    stretch = std::max<size_t>((std::min(stretch, kept.size()) + 1) / 2, 1);
  }
  return {kept, !is_over()};
}

}  // namespace shrink
