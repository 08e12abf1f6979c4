module RondoHooks
  # Records test-unit, by listening beside its console.
  module TestUnitRunner
    def run
      Record.run("test-unit") do |record|
        listeners << TestUnitListener.new(record) if record
        super
      end
    end
  end

  class TestUnitListener
    def initialize(record)
      @record = record
      @outcomes = {}
    end

    def attach_to_mediator(mediator)
      mediator.add_listener(Test::Unit::TestResult::FAULT) { |fault| note(fault) }
      mediator.add_listener(Test::Unit::TestCase::FINISHED_OBJECT) { |test| add(test) }
      # What is left is a failure outside any test, such as in a class's startup.
      mediator.add_listener(mediator.class::FINISHED) { @record.add("errored") if @outcomes.value?("failed") }
    end

    private

    def note(fault)
      case fault
      when Test::Unit::Failure, Test::Unit::Error then @outcomes[fault.test_name] = "failed"
      when Test::Unit::Omission, Test::Unit::Pending then @outcomes[fault.test_name] ||= "skipped"
      end
    end

    def add(test)
      file = test[:source_location]&.first || Kernel.instance_method(:method).bind(test).call(test.method_name).source_location&.first
      @record.add(@outcomes.delete(test.name) || "passed", file, test.class.name, test.name.delete_suffix("(#{test.class.name})"))
    end
  end

  after_definition("Test::Unit::TestCase") { Record.expect("test-unit") }
  after_definition("Test::Unit::AutoRunner") { |runner| runner.prepend(TestUnitRunner) }
end
