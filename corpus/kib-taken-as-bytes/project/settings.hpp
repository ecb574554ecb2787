#pragma once
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

class Settings {
public:
    explicit Settings(const std::string& path)
    {
        std::ifstream in(path);
        if (!in)
            throw std::runtime_error("cannot open " + path);
        for (std::string line; std::getline(in, line);) {
            if (line.empty() || line[0] == '#')
                continue;
            std::istringstream fields(line);
            std::string key, equals;
            long value;
            if (fields >> key >> equals >> value)
                values_[key] = value;
        }
    }

    size_t stagingBytes() const { return get("staging_kib", 1024); }
    int lines() const { return get("lines", 100); }
    int threads() const { return get("threads", 256); }
    bool verbose() const { return get("verbose", 0) != 0; }

private:
    long get(const std::string& key, long fallback) const
    {
        auto it = values_.find(key);
        return it == values_.end() ? fallback : it->second;
    }

    std::map<std::string, long> values_;
};
