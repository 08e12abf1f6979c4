module RondoHooks
  # Records RSpec, from the examples that it holds when a run ends.
  module RSpecRunner
    OUTCOMES = { passed: "passed", failed: "failed", pending: "skipped" }.freeze

    def run(*)
      Record.run("rspec") do |record|
        RSpec.configuration.backtrace_exclusion_patterns << Regexp.new(Regexp.escape(__dir__))
        super.tap { rondo_add_examples(record) if record }
      end
    end

    private

    def rondo_add_examples(record)
      record.add("ignored") if RSpec.configuration.dry_run?
      RSpec.world.all_examples.each do |example|
        outcome = OUTCOMES[example.execution_result.status]
        next unless outcome

        suite = example.example_group.parent_groups.reverse.map(&:description).join(" > ")
        # An example with no description of its own is named after its line.
        name = example.description.sub(/\A(example at .*):\d+\z/, '\1')
        record.add(outcome, example.metadata[:rerun_file_path], suite, name)
        record.add("errored") if outcome == "failed" && RSpec.configuration.fail_fast
      end
    end
  end

  module RSpecReporter
    def notify_non_example_exception(error, context)
      file = context[/while loading (.*?)\.(?: - |$)/, 1]
      if file.nil?
        Record.current&.add("errored")
      elsif file.end_with?("_spec.rb") && !File.exist?(file)
        Record.current&.add("found_none")
      else
        Record.current&.add("unloaded", File.exist?(file) ? file : ".")
      end
      super
    end
  end

  after_definition("RSpec::Core::Runner") { |runner| runner.prepend(RSpecRunner) }
  after_definition("RSpec::Core::Reporter") { |reporter| reporter.prepend(RSpecReporter) }
end
