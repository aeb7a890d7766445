#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace tessera {

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

/// For a system call on the file that has just failed, whose cause it gives.
[[noreturn]] void fail_to_read(const std::string& path);

/// The whole file. One that is missing, unreadable, a Git LFS pointer or over `most_gibibytes` is
/// an error that says so. A pipe or a device may supply at most 1 GiB.
std::string read_file(const std::string& path, std::optional<std::uint64_t> most_gibibytes = {});

/// A file that replaces the one at `path` only on `commit`, so a failure leaves the old one whole.
class output_file {
public:
  explicit output_file(std::string path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  void write(std::string_view bytes);
  void commit();

private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string target_;     ///< `path_` with links followed; empty for a device or a pipe.
  std::string temporary_;  ///< The name that the new file has until it replaces the target.
  bool named_ = false;
  std::FILE* stream_ = nullptr;
};

void write_file(const std::string& path, std::string_view contents);

/// Makes the folder, and those above it, unless they exist.
void make_folder(const std::string& path);

/// Each fails as writing a file there, or making that folder, would. They change nothing.
void check_writable_file(const std::string& path);
void check_writable_folder(const std::string& path);

}  // namespace tessera
