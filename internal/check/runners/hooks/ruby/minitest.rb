module RondoHooks
  # Records minitest. Plugins replace its reporters, but not the one that holds them all.
  module MinitestRunner
    def autorun
      Record.expect("minitest")
      super
    end

    def run(*)
      Record.run("minitest") do |record|
        MinitestReporter.unclaimed = record
        super
      end
    end
  end

  module MinitestReporter
    class << self
      # The first reporter to start takes this record. Any other belongs to a test.
      attr_accessor :unclaimed
    end

    def start
      @rondo_record = MinitestReporter.unclaimed
      MinitestReporter.unclaimed = nil
      super
    end

    def record(result)
      if defined?(@rondo_record) && @rondo_record && result.respond_to?(:klass)
        outcome = result.passed? ? "passed" : "failed"
        outcome = "skipped" if result.skipped?
        # A spec's number changes when another is put before it.
        @rondo_record.add(outcome, result.source_location&.first, result.klass, result.name.sub(/\Atest_\d{4}_/, ""))
      end
      super
    end
  end

  after_definition("Minitest") do |minitest|
    next unless minitest.respond_to?(:run)

    Record.expect("minitest") if $LOADED_FEATURES.any? { |path| path.end_with?("/minitest/autorun.rb") }
    minitest.singleton_class.prepend(MinitestRunner)
  end
  after_definition("Minitest::CompositeReporter") { |reporter| reporter.prepend(MinitestReporter) }
end
