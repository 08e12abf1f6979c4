module RondoHooks
  # Writes the events of one run. They are described in event.go.
  class Record
    VARIABLE = "RONDO_RECORDS".freeze
    START_FOLDER = Dir.pwd

    class << self
      # The record of the run that is in progress.
      attr_reader :current

      # Starts a record when a runner is loaded that will run at exit, so that an earlier end is noticed.
      def expect(runner)
        @expected ||= {}
        @expected[runner] ||= start(runner)
      end

      # Yields a record while the tests run. Inside another runner, whose tests may run tests of their own, it yields nil.
      def run(runner)
        record = !@current && (@expected&.delete(runner) || start(runner))
        return yield(nil) unless record

        begin
          folder = ENV.delete(VARIABLE)
          @current = record
          ended_early = exit_by_project?($!)
          yield(record).tap { record.add("finished") unless ended_early }
        ensure
          @current = nil
          ENV[VARIABLE] = folder
        end
      end

      # Closes the records of runners that were loaded and did not run.
      def close_expected(error)
        @expected&.values&.compact&.each do |record|
          next if exit_by_project?(error)

          # Rake turns a LoadError into an exit.
          cause = error.is_a?(SystemExit) ? error.cause : error
          record.add(cause ? "unloaded" : "ignored", cause && file_to_blame(cause))
          record.add("finished")
        end
        @expected = nil
      end

      private

      def start(runner)
        ENV[VARIABLE] && new(runner)
      rescue SystemCallError
        nil
      end

      def in_project?(path)
        path = File.expand_path(path, START_FOLDER)
        path.start_with?("#{START_FOLDER}/") && !path.include?("/gems/") && File.file?(path)
      end

      def exit_by_project?(error)
        place = error.is_a?(SystemExit) && error.success? && error.backtrace_locations&.find { |at| !at.path.start_with?("<") }
        place && in_project?(place.path)
      end

      # The outermost file of the project is the test file that was being loaded.
      def file_to_blame(error)
        paths = [error.message, *error.backtrace].map { |line| line[/\A[^:]+/].to_s }
        paths.reverse.find { |path| in_project?(path) } || "."
      end
    end

    def initialize(runner)
      @pid = Process.pid
      @file = File.open(File.join(ENV[VARIABLE], "#{ENV["RONDO_STATEMENT"].to_i}-#{Random.urandom(8).unpack1("H*")}"), "ab")
      @file.sync = true
      add("started", nil, nil, runner)
    end

    def add(kind, file = nil, suite = nil, name = nil)
      # A test may fork.
      return unless Process.pid == @pid

      file &&= File.expand_path(file, START_FOLDER)
      fields = { kind: kind, file: file, suite: suite, name: name }.map do |key, value|
        %("#{key}":"#{value.to_s.b.gsub(/["\\\x00-\x1f]/n) { |byte| format("\\u%04x", byte.ord) }}")
      end
      @file.write("{#{fields.join(",")}}\n")
    end

    # This is registered before the runners' own, so it runs after them.
    at_exit { close_expected($!) }
  end
end
